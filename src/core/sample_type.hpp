// From a run-time sample type to a C++ type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "sfumato/error.hpp"
#include "sfumato/image.hpp"

namespace sfumato {

/// Calls `visitor` with a zero of the type.
template <class Visitor>
decltype(auto) visit(SampleType type, Visitor&& visitor) {
  switch (type) {
    case SampleType::uint8: return visitor(std::uint8_t{});
    case SampleType::int8: return visitor(std::int8_t{});
    case SampleType::uint16: return visitor(std::uint16_t{});
    case SampleType::int16: return visitor(std::int16_t{});
    case SampleType::uint32: return visitor(std::uint32_t{});
    case SampleType::int32: return visitor(std::int32_t{});
    case SampleType::uint64: return visitor(std::uint64_t{});
    case SampleType::int64: return visitor(std::int64_t{});
    case SampleType::float32: return visitor(float{});
    case SampleType::float64: return visitor(double{});
  }
  throw InvalidArgument("type", "is not a SampleType");
}

/// Reads a sample at any alignment.
template <class T>
T load_sample(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

inline bool is_integer(SampleType type) {
  return type != SampleType::float32 && type != SampleType::float64;
}

/// The value that stands for 1: an integer type's largest.
inline double full_scale(SampleType type) {
  if (!is_integer(type)) return 1;
  return visit(type, []<class T>(T) { return static_cast<double>(std::numeric_limits<T>::max()); });
}

}  // namespace sfumato
