#include "core/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace sfumato {
namespace {

// Row-major data read as column-major is the transpose, which is the same symmetric matrix.
using Matrix = Eigen::MatrixXd;

}  // namespace

void floor_eigenvalues(std::span<double> matrix, std::size_t size, double floor) {
  const auto n = static_cast<Eigen::Index>(size);
  Eigen::Map<Matrix> mapped(matrix.data(), n, n);
  const Eigen::SelfAdjointEigenSolver<Matrix> solver{Matrix(mapped)};
  // Adding only what is missing leaves the other directions their full precision.
  for (Eigen::Index i = 0; i < n && solver.eigenvalues()[i] < floor; ++i) {
    const double missing = floor - solver.eigenvalues()[i];
    const auto direction = solver.eigenvectors().col(i);
    for (Eigen::Index row = 0; row < n; ++row) {
      for (Eigen::Index column = 0; column < n; ++column) {
        mapped(row, column) += missing * (direction[row] * direction[column]);
      }
    }
  }
}

std::optional<std::vector<double>> inverse_cholesky(std::span<const double> matrix, std::size_t size) {
  const auto n = static_cast<Eigen::Index>(size);
  const Eigen::LLT<Matrix> factors(Eigen::Map<const Matrix>(matrix.data(), n, n));
  if (factors.info() != Eigen::Success) return std::nullopt;
  Matrix transposed = Matrix::Identity(n, n);
  factors.matrixU().solveInPlace(transposed);
  if (!transposed.allFinite()) return std::nullopt;
  return std::vector<double>(transposed.data(), transposed.data() + transposed.size());
}

bool solve_positive(std::span<double> matrix, std::span<double> right_side) {
  const auto n = static_cast<Eigen::Index>(right_side.size());
  Eigen::Map<Matrix> mapped(matrix.data(), n, n);
  const Eigen::LLT<Eigen::Ref<Matrix>> factors(mapped);
  Eigen::Map<Matrix> solution(right_side.data(), n, 1);
  if (factors.info() == Eigen::Success) factors.solveInPlace(solution);
  return factors.info() == Eigen::Success && solution.allFinite();
}

}  // namespace sfumato
