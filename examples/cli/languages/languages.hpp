#pragma once

#include <span>

#include <mentalese/wudsy/language.hpp>

/// The paper's languages, whose evaluators are compiled once behind this function.
std::span<const mentalese::wudsy::Language> paper_languages();
