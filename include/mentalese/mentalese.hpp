#pragma once

// What most models need: a grammar, both evaluators, the stock scores, the search and a chain.

#include <mentalese/evaluate/bit_sliced.hpp>
#include <mentalese/evaluate/evaluate.hpp>
#include <mentalese/expression/generate.hpp>
#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/grammar/compile.hpp>
#include <mentalese/grammar/constant.hpp>
#include <mentalese/grammar/growth.hpp>
#include <mentalese/grammar/runtime_table.hpp>
#include <mentalese/grammar/structure.hpp>
#include <mentalese/inference/chain.hpp>
#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/inference/regenerate.hpp>
#include <mentalese/inference/run.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/model/label_noise.hpp>
#include <mentalese/model/priors.hpp>
