// Aligned storage for pixels.
#pragma once

#include <cstddef>
#include <memory>

namespace sfumato {

struct FreeAligned {
  void operator()(void* memory) const;
};

template <class T>
using Buffer = std::unique_ptr<T[], FreeAligned>;

/// Unset bytes, aligned for any vector. Throws std::bad_alloc.
[[nodiscard]] void* allocate_bytes(std::size_t bytes);

template <class T>
[[nodiscard]] Buffer<T> allocate(std::size_t count) {
  return Buffer<T>(static_cast<T*>(allocate_bytes(count * sizeof(T))));
}

}  // namespace sfumato
