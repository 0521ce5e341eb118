// Draws a ruled page that is lit from the right, and evens out its light.
#include <cstddef>
#include <cstdio>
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
  options.components = 2;
  const sfumato::UnshadeResult result = sfumato::unshade(view, options);

  const auto* even = static_cast<const float*>(result.image.data());
  std::printf("right edge / left edge: %.1f before, %.1f after\n", page[columns - 1] / page[0],
              even[columns - 1] / even[0]);
}
