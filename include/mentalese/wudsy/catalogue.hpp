#pragma once

// All 28 languages by name. This compiles 28 pairs of evaluators: include it in one file only.

#include <array>

#include <mentalese/wudsy/language.hpp>
#include <mentalese/wudsy/languages.hpp>

namespace mentalese::wudsy {

/// The paper's languages.
inline constexpr std::array catalogue{
    make_language<SimpleBoolean>("simple-boolean"),
    make_language<Implies>("implies"),
    make_language<Biconditional>("biconditional"),
    make_language<FullBoolean>("full-boolean"),
    make_language<Nand>("nand"),
    make_language<Nor>("nor"),
    make_language<Dnf>("dnf"),
    make_language<Cnf>("cnf"),
    make_language<Horn>("horn"),
    make_language<OnlyFeatures>("only-features"),
    make_language<ResponseBiased>("response-biased"),
    make_language<SimpleFol>("simple-fol"),
    make_language<Relational<>>("relational"),
    make_language<Relational<Sets, Fol>>("relational+fol"),
    make_language<Relational<Sets, Oof>>("relational+oof"),
    make_language<Relational<Sets, Fol, Oof>>("relational+fol+oof"),
    make_language<Relational<Sets, Smc>>("relational+smc"),
    make_language<Relational<Sets, Fol, Smc>>("relational+fol+smc"),
    make_language<Relational<Sets, Oof, Smc>>("relational+oof+smc"),
    make_language<Relational<Sets, Fol, Oof, Smc>>("relational+fol+oof+smc"),
    make_language<Relational<So>>("relational+so"),
    make_language<Relational<Sets, Fol, So>>("relational+fol+so"),
    make_language<Relational<Sets, Oof, So>>("relational+oof+so"),
    make_language<Relational<Sets, Fol, Oof, So>>("relational+fol+oof+so"),
    make_language<Relational<Sets, Smc, So>>("relational+smc+so"),
    make_language<Relational<Sets, Fol, Smc, So>>("relational+fol+smc+so"),
    make_language<Relational<Sets, Oof, Smc, So>>("relational+oof+smc+so"),
    make_language<Relational<Sets, Fol, Oof, Smc, So>>("relational+fol+oof+smc+so"),
};

}  // namespace mentalese::wudsy
