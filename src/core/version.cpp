#include "sfumato/version.hpp"

namespace sfumato {

std::string_view version() {
  return SFUMATO_VERSION;
}

}  // namespace sfumato
