#include "languages.hpp"

#include <mentalese/wudsy/catalogue.hpp>

std::span<const mentalese::wudsy::Language> paper_languages() {
  return mentalese::wudsy::catalogue;
}
