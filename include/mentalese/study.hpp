#pragma once

// The study kit, and the core with it: reading people's answers, fitting models to them, and
// comparing models. Link `mentalese::io` or `mentalese::prebuilt`.

#include <mentalese/io/comparison_folder.hpp>
#include <mentalese/io/csv_writer.hpp>
#include <mentalese/io/expressions.hpp>
#include <mentalese/io/outside_model.hpp>
#include <mentalese/io/parameters.hpp>
#include <mentalese/io/read_data_set.hpp>
#include <mentalese/learner/generative_learner.hpp>
#include <mentalese/learner/leaders.hpp>
#include <mentalese/learner/memories.hpp>
#include <mentalese/learner/size_principle_learner.hpp>
#include <mentalese/mentalese.hpp>
#include <mentalese/space/enumerate_space.hpp>
#include <mentalese/space/exact_space.hpp>
#include <mentalese/space/lesson_search.hpp>
#include <mentalese/space/refresh.hpp>
#include <mentalese/space/shortest_space.hpp>
#include <mentalese/study/exclusions.hpp>
#include <mentalese/study/individual_model.hpp>
#include <mentalese/study/prototype_model.hpp>
