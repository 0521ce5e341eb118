// Small symmetric matrices, row-major. The library's only use of Eigen, which is slow to compile.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace sfumato {

/// Raises every eigenvalue below `floor` to it, which gives the nearest matrix that has none below.
void floor_eigenvalues(std::span<double> matrix, std::size_t size, double floor);

/// The lower triangular R with R' R = inverse(matrix), or nothing if the matrix isn't positive definite.
[[nodiscard]] std::optional<std::vector<double>> inverse_cholesky(std::span<const double> matrix, std::size_t size);

/// Overwrites both arguments, `right_side` with the solution. False if the matrix isn't positive definite.
[[nodiscard]] bool solve_positive(std::span<double> matrix, std::span<double> right_side);

}  // namespace sfumato
