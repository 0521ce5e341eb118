#include "core/memory.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace sfumato {
namespace {

// First touching a large buffer costs several times less with huge pages.
void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
    madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

void FreeAligned::operator()(void* memory) const {
  hwy::FreeAlignedBytes(memory, nullptr, nullptr);
}

void* allocate_bytes(std::size_t bytes) {
  void* memory = hwy::AllocateAlignedBytes(std::max<std::size_t>(bytes, 1), nullptr, nullptr);
  if (memory == nullptr) throw std::bad_alloc();
  prefer_huge_pages(memory, bytes);
  return memory;
}

}  // namespace sfumato
