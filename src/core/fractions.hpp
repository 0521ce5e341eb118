// Several planes of values in [0, 1], at 16 bits each: the columns of a tall matrix F that solvers multiply by.
// Values are rounded down, so fractions that sum to at most 1 still do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/layout.hpp"
#include "core/memory.hpp"
#include "core/plane.hpp"

namespace sfumato {

class Fractions {
 public:
  /// The stored value that stands for 1.
  static constexpr float one = 65535;

  /// The values start out unset. Writers set whole padded runs.
  Fractions(const Layout& layout, std::size_t columns)
      : rows_(layout.rows()),
        stride_(layout.stride()),
        columns_(columns),
        storage_(allocate<std::uint16_t>(layout.rows() * stride_ * columns)) {}

  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::uint16_t* at(const Run& run, std::size_t column) { return storage_.get() + offset(run, column); }
  [[nodiscard]] const std::uint16_t* at(const Run& run, std::size_t column) const {
    return storage_.get() + offset(run, column);
  }

  /// Values from a run to the same run of the next row; zero in the last.
  [[nodiscard]] std::size_t to_next_row(const Run& run) const { return run.row + 1 < rows_ ? columns_ * stride_ : 0; }

  void copy_column(const Run& run, std::size_t column, float* out) const;
  void copy_column(std::size_t column, Plane& out) const;
  /// sums += F' values, over one padded run.
  void project(const Run& run, const float* values, std::span<double> sums) const;
  void project(const Chunk& chunk, const Plane& values, std::span<double> sums) const;
  /// values += F amounts.
  void spread(const Run& run, std::span<const float> amounts, float* values) const;
  void spread(const Chunk& chunk, std::span<const float> amounts, Plane& values) const;

 private:
  [[nodiscard]] std::size_t offset(const Run& run, std::size_t column) const {
    return (run.row * columns_ + column) * stride_ + run.position[0];
  }

  std::size_t rows_;
  std::size_t stride_;
  std::size_t columns_;
  Buffer<std::uint16_t> storage_;
};

}  // namespace sfumato
