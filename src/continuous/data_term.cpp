#include "continuous/data_term.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "core/dense.hpp"
#include "core/parallel.hpp"

namespace sfumato {

std::vector<double> Coupling::project(const Plane& values) const {
  if (columns == nullptr) return {};
  return sum_chunks(values.layout(), gains.size(),
                    [&](const Chunk& chunk, std::span<double> sums) { columns->project(chunk, values, sums); });
}

std::vector<float> Coupling::amounts(std::span<const double> projection, double factor) const {
  std::vector<float> result(gains.size());
  for (std::size_t k = 0; k < gains.size(); ++k) result[k] = static_cast<float>(factor * gains[k] * projection[k]);
  return result;
}

void Coupling::spread(const Chunk& chunk, std::span<const float> amounts, Plane& values) const {
  if (columns != nullptr) columns->spread(chunk, amounts, values);
}

CoupledInverse::CoupledInverse(const Coupling& coupling, const Plane& weights) {
  if (coupling.columns == nullptr) return;
  const std::size_t rank = coupling.gains.size();
  std::vector<double> matrix =
      sum_chunks(weights.layout(), rank * rank, [&](const Chunk& chunk, std::span<double> sums) {
        RunValues values{};
        for (const Run run : chunk) {
          const float* weight = weights.at(run);
          for (std::size_t k = 0; k < rank; ++k) {
            coupling.columns->copy_column(run, k, values.data());
            for (std::size_t x = 0; x < run.count; ++x) values[x] /= weight[x];
            coupling.columns->project(run, values.data(), sums.subspan(k * rank, rank));
          }
        }
      });
  // Scaled by the roots of the gains, so that a gain may be zero.
  for (std::size_t i = 0; i < rank; ++i) {
    for (std::size_t j = 0; j < rank; ++j) {
      const double scale = std::sqrt(coupling.gains[i]) * std::sqrt(coupling.gains[j]);
      matrix[i * rank + j] = (i == j ? 1 : 0) - scale * matrix[i * rank + j];
    }
  }
  root_ = inverse_cholesky(matrix, rank).value_or(std::vector<double>());
  for (std::size_t i = 0; i < root_.size(); ++i) root_[i] *= std::sqrt(coupling.gains[i % rank]);
}

std::vector<double> CoupledInverse::amounts(std::span<const double> projection) const {
  const std::size_t rank = projection.size();
  std::vector<double> result(rank);
  for (std::size_t row = 0; row < root_.size(); row += rank) {
    const double value = std::inner_product(projection.begin(), projection.end(), &root_[row], 0.0);
    for (std::size_t k = 0; k < rank; ++k) result[k] += value * root_[row + k];
  }
  return result;
}

double CoupledInverse::excess(std::span<const double> projection) const {
  if (root_.empty() && !projection.empty()) return std::numeric_limits<double>::infinity();
  return std::inner_product(projection.begin(), projection.end(), amounts(projection).begin(), 0.0);
}

}  // namespace sfumato
