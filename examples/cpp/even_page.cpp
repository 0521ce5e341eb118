// Draws a ruled page that is lit from the right, evens out its light, and uses the saved field again.
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <sfumato/sfumato.hpp>
#include <vector>

int main() {
  constexpr std::size_t rows = 120;
  constexpr std::size_t columns = 160;
  std::vector<float> page(rows * columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const float light = 0.5F + 0.5F * static_cast<float>(column) / (columns - 1);
      page[row * columns + column] = light * (row % 6 == 5 ? 0.1F : 0.9F);
    }
  }

  const sfumato::ImageView view =
      sfumato::packed_view(page.data(), sfumato::SampleType::float32, sfumato::Grid({rows, columns}));
  sfumato::UnshadeOptions options;
  options.preset = sfumato::Preset::document;
  const sfumato::UnshadeResult result = sfumato::unshade(view, options);

  const auto* even = static_cast<const float*>(result.image.data());
  std::printf("right edge / left edge: %.1f before, %.1f after\n", page[columns - 1] / page[0],
              even[columns - 1] / even[0]);

  // A field outlives the program as bytes, and fits any image under the same light, at any resolution.
  const std::vector<std::byte> saved = sfumato::to_bytes(result.field);
  const sfumato::Corrected again = sfumato::apply(view, sfumato::field_from_bytes(saved));
  const bool same = std::memcmp(again.image.data(), even, again.image.bytes()) == 0;
  std::printf("the saved field gives %s pixels\n", same ? "the same" : "other");
  return same ? 0 : 1;
}
