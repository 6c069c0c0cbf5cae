// The one source file of `mentalese::prebuilt`: see <mentalese/support/prebuilt.hpp>.
#include <mentalese/analysis/impl/collapsed_space.hpp>
#include <mentalese/analysis/impl/ideal_learner.hpp>
#include <mentalese/analysis/impl/optimise.hpp>
#include <mentalese/analysis/impl/prior_mass.hpp>
#include <mentalese/analysis/impl/size_principle_learner.hpp>
#include <mentalese/inference/impl/enumerate.hpp>
#include <mentalese/io/impl/table.hpp>
