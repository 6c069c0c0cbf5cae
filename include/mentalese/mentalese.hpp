#pragma once

// The core: grammars, their evaluators, priors and likelihoods, the search and the samplers.

#include <mentalese/evaluate/fixed.hpp>
#include <mentalese/expression/pack.hpp>
#include <mentalese/expression/parse.hpp>
#include <mentalese/expression/print.hpp>
#include <mentalese/grammar/constant.hpp>
#include <mentalese/grammar/maths.hpp>
#include <mentalese/grammar/runtime_table.hpp>
#include <mentalese/grammar/structure.hpp>
#include <mentalese/inference/behaviour_table.hpp>
#include <mentalese/inference/change_one_word.hpp>
#include <mentalese/inference/convergence.hpp>
#include <mentalese/inference/enumerate.hpp>
#include <mentalese/inference/finite_posterior.hpp>
#include <mentalese/inference/generative_model.hpp>
#include <mentalese/inference/merge.hpp>
#include <mentalese/inference/pool.hpp>
#include <mentalese/inference/sample.hpp>
#include <mentalese/inference/search.hpp>
#include <mentalese/inference/tabled_regenerate.hpp>
#include <mentalese/model/distributions.hpp>
#include <mentalese/model/edit_noise.hpp>
#include <mentalese/model/gaussian_noise.hpp>
#include <mentalese/model/joint_model.hpp>
#include <mentalese/model/lexicon_prior.hpp>
#include <mentalese/model/prefix_likelihood.hpp>
#include <mentalese/support/levenshtein.hpp>
