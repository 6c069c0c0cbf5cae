#pragma once

#include <mentalese/inference/top_n.hpp>

// Nearly every program keeps the best expressions, so the prebuilt library has that case.
#ifdef MENTALESE_PREBUILT
template class mentalese::TopN<mentalese::Expression>;
#endif
