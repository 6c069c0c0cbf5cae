#pragma once

#include <array>
#include <string_view>

namespace mentalese::wudsy {

/// A concept that people were taught.
struct Target {
  /// The concept's name in the published data, such as `hg29`.
  std::string_view id;
  /// What the concept means, in English.
  std::string_view name;
  /// The concept in the language `relational+fol+oof+smc+so`. Those that depend on the object's
  /// features alone are also in `full-boolean`.
  std::string_view expression;
};

/// The 108 concepts of the experiment, in order of id.
///
/// Some meanings occur under two ids, each with lists of its own. The definitions of hg52 to hg54
/// test `x` where the other objects were probably meant, so they hold only of an object that is
/// alone in its set. People saw those labels, and the entries follow them.
inline constexpr std::array<Target, 108> targets{{
    {"hg01", "everything", "true"},
    {"hg02", "nothing", "false"},
    {"hg03", "blue", "(blue? x)"},
    {"hg04", "circle", "(circle? x)"},
    {"hg05", "not a circle", "(not (circle? x))"},
    {"hg06", "circle or blue", "(or (circle? x) (blue? x))"},
    {"hg07", "circle or triangle", "(or (circle? x) (triangle? x))"},
    {"hg08", "blue or green", "(or (blue? x) (green? x))"},
    {"hg09", "blue circle", "(and (circle? x) (blue? x))"},
    {"hg10", "circle and not blue", "(and (circle? x) (not (blue? x)))"},
    {"hg11", "not a blue circle", "(not (and (circle? x) (blue? x)))"},
    {"hg12", "neither circle nor blue", "(not (or (circle? x) (blue? x)))"},
    {"hg13", "neither blue nor a non-circle", "(not (or (not (circle? x)) (blue? x)))"},
    {"hg14", "circle or blue, but not both", "(not (iff (circle? x) (blue? x)))"},
    {"hg15", "both circle and blue, or neither", "(iff (circle? x) (blue? x))"},
    {"hg16", "circle if and only if blue", "(iff (circle? x) (blue? x))"},
    {"hg17", "the set has a triangle", "(exists triangle? S)"},
    {"hg18", "large", "(size3? x)"},
    {"hg19", "medium-sized", "(size2? x)"},
    {"hg20", "small", "(size1? x)"},
    {"hg21", "large or small", "(or (size3? x) (size1? x))"},
    {"hg22", "large or medium-sized", "(or (size3? x) (size2? x))"},
    {"hg23", "medium-sized or small", "(or (size2? x) (size1? x))"},
    {"hg24", "small and blue", "(and (blue? x) (size1? x))"},
    {"hg25", "small or blue", "(or (blue? x) (size1? x))"},
    {"hg26", "one of the largest or one of the smallest",
     "(or (forall (lambda x2 (size>= x x2)) S) (forall (lambda x2 (size>= x2 x)) S))"},
    {"hg27", "larger than one object and smaller than another",
     "(and (exists (lambda x2 (size> x x2)) S) (exists (lambda x2 (size> x2 x)) S))"},
    {"hg28", "one of the largest of its shape",
     "(forall (lambda x2 (implies (equal-shape? x x2) (size>= x x2))) S)"},
    {"hg29", "larger than every other object", "(forall (lambda x2 (size> x x2)) (non-Xes S))"},
    {"hg30", "blue and larger than every other object",
     "(and (blue? x) (forall (lambda x2 (size> x x2)) (non-Xes S)))"},
    {"hg31", "blue, or larger than every other object",
     "(or (blue? x) (forall (lambda x2 (size> x x2)) (non-Xes S)))"},
    {"hg32", "one of the largest", "(forall (lambda x2 (size>= x x2)) S)"},
    {"hg33", "blue and one of the largest", "(and (blue? x) (forall (lambda x2 (size>= x x2)) S))"},
    {"hg34", "blue, or one of the largest", "(or (blue? x) (forall (lambda x2 (size>= x x2)) S))"},
    {"hg35", "larger than some object", "(exists (lambda x2 (size> x x2)) S)"},
    {"hg36", "larger than some blue object",
     "(exists (lambda x2 (and (size> x x2) (blue? x2))) S)"},
    {"hg37", "has the shape of a blue object",
     "(exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) S)"},
    {"hg38", "has the shape of a blue object or a circle",
     "(exists (lambda x2 (and (equal-shape? x x2) (or (blue? x2) (circle? x2)))) S)"},
    {"hg39", "has the shape of a blue or green object",
     "(exists (lambda x2 (and (equal-shape? x x2) (or (blue? x2) (green? x2)))) S)"},
    {"hg40", "not blue, and has the shape of a blue object",
     "(and (not (blue? x)) (exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) S))"},
    {"hg41", "green, or has the shape of a blue object",
     "(or (green? x) (exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) S))"},
    {"hg42", "green, and has the shape of a blue object",
     "(and (green? x) (exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) S))"},
    {"hg43", "circle, and the set has a blue circle",
     "(and (circle? x) (exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) S))"},
    {"hg44", "has the shape of the single largest object",
     "(exists (lambda x2 (and (equal-shape? x x2) (forall (lambda x3 (or (equal? x2 x3) (size> x2 "
     "x3))) S))) S)"},
    {"hg45", "has the shape of one of the largest",
     "(exists (lambda x2 (and (equal-shape? x x2) (forall (lambda x3 (size>= x2 x3)) S))) S)"},
    {"hg46", "blue, and has the shape of one of the largest",
     "(and (blue? x) (exists (lambda x2 (and (equal-shape? x x2) (forall (lambda x3 (size>= x2 "
     "x3)) S))) S))"},
    {"hg47", "blue, or has the shape of one of the largest",
     "(or (blue? x) (exists (lambda x2 (and (equal-shape? x x2) (forall (lambda x3 (size>= x2 x3)) "
     "S))) S))"},
    {"hg48", "has the shape of the single largest object, but is not that object",
     "(exists (lambda x2 (and (equal-shape? x x2) (forall (lambda x3 (or (equal? x2 x3) (size> x2 "
     "x3))) S))) (non-Xes S))"},
    {"hg49", "has the shape of another object that is one of the largest",
     "(exists (lambda x2 (and (equal-shape? x x2) (forall (lambda x3 (size>= x2 x3)) S))) (non-Xes "
     "S))"},
    {"hg50", "the only blue object", "(and (blue? x) (not (exists blue? (non-Xes S))))"},
    {"hg51", "the only circle", "(and (circle? x) (not (exists circle? (non-Xes S))))"},
    {"hg52", "blue or green, and alone in its set",
     "(and (or (blue? x) (green? x)) (forall (lambda x2 (equal? x x2)) S))"},
    {"hg53", "blue circle, and alone in its set",
     "(and (blue? x) (and (circle? x) (forall (lambda x2 (equal? x x2)) S)))"},
    {"hg54", "blue or circle, and alone in its set",
     "(and (or (blue? x) (circle? x)) (forall (lambda x2 (equal? x x2)) S))"},
    {"hg55", "the single largest blue object",
     "(and (blue? x) (forall (lambda x2 (implies (blue? x2) (size> x x2))) (non-Xes S)))"},
    {"hg56", "the single largest of the blue and green objects",
     "(and (or (blue? x) (green? x)) (forall (lambda x2 (implies (or (blue? x2) (green? x2)) "
     "(size> x x2))) (non-Xes S)))"},
    {"hg57", "has the shape of the single largest blue object",
     "(exists (lambda x2 (and (equal-shape? x x2) (and (blue? x2) (forall (lambda x3 (implies "
     "(blue? x3) (or (equal? x2 x3) (size> x2 x3)))) S)))) S)"},
    {"hg58", "has the shape of one of the largest blue objects",
     "(exists (lambda x2 (and (equal-shape? x x2) (and (blue? x2) (forall (lambda x3 (implies "
     "(blue? x3) (size>= x2 x3))) S)))) S)"},
    {"hg59", "shares its shape with another object",
     "(exists (lambda x2 (equal-shape? x x2)) (non-Xes S))"},
    {"hg60", "shares its size with another object",
     "(exists (lambda x2 (equal-size? x x2)) (non-Xes S))"},
    {"hg61", "blue, or shares its shape with another object",
     "(or (blue? x) (exists (lambda x2 (equal-shape? x x2)) (non-Xes S)))"},
    {"hg62", "blue, and shares its shape with another object",
     "(and (blue? x) (exists (lambda x2 (equal-shape? x x2)) (non-Xes S)))"},
    {"hg63", "shares its color with another object",
     "(exists (lambda x2 (equal-color? x x2)) (non-Xes S))"},
    {"hg64", "the only object of its shape",
     "(not (exists (lambda x2 (equal-shape? x x2)) (non-Xes S)))"},
    {"hg65", "another object has both its shape and its color",
     "(exists (lambda x2 (and (equal-shape? x x2) (equal-color? x x2))) (non-Xes S))"},
    {"hg66", "every object of its shape has its color",
     "(forall (lambda x2 (implies (equal-shape? x x2) (equal-color? x x2))) S)"},
    {"hg67", "blue, or every object of its shape has its color",
     "(or (blue? x) (forall (lambda x2 (implies (equal-shape? x x2) (equal-color? x x2))) S))"},
    {"hg68", "circle, or every object of its shape has its color",
     "(or (circle? x) (forall (lambda x2 (implies (equal-shape? x x2) (equal-color? x x2))) S))"},
    {"hg71", "no other object has both its shape and its color",
     "(not (exists (lambda x2 (and (equal-shape? x x2) (equal-color? x x2))) (non-Xes S)))"},
    {"hg72", "has the shape of another object that is blue",
     "(exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) (non-Xes S))"},
    {"hg73", "shares its color with another object and its shape with another, maybe the same",
     "(and (exists (lambda x2 (equal-color? x x2)) (non-Xes S)) (exists (lambda x2 (equal-shape? x "
     "x2)) (non-Xes S)))"},
    {"hg74", "shares its shape with a second object and its color with a third",
     "(exists (lambda x2 (and (equal-shape? x x2) (exists (lambda x3 (and (not (equal? x2 x3)) "
     "(equal-color? x x3))) (non-Xes S)))) (non-Xes S))"},
    {"hg75", "shares its shape with a second object, which shares its color with a third",
     "(exists (lambda x2 (and (equal-shape? x x2) (exists (lambda x3 (and (not (equal? x2 x3)) "
     "(equal-color? x2 x3))) (non-Xes S)))) (non-Xes S))"},
    {"hg76", "shares some feature with every object",
     "(forall (lambda x2 (or (equal-shape? x x2) (or (equal-color? x x2) (equal-size? x x2)))) S)"},
    {"hg77", "if circle, then blue", "(implies (circle? x) (blue? x))"},
    {"hg78", "if blue, then circle", "(implies (blue? x) (circle? x))"},
    {"hg79", "if not blue, then circle", "(implies (not (blue? x)) (circle? x))"},
    {"hg80", "if not blue, then not a circle", "(implies (not (blue? x)) (not (circle? x)))"},
    {"hg81", "if blue, then small", "(implies (blue? x) (size1? x))"},
    {"hg82", "if circle or triangle, then blue",
     "(implies (or (circle? x) (triangle? x)) (blue? x))"},
    {"hg83", "blue circle or green triangle",
     "(or (and (circle? x) (blue? x)) (and (triangle? x) (green? x)))"},
    {"hg84", "circle, blue, or green triangle",
     "(or (circle? x) (or (blue? x) (and (triangle? x) (green? x))))"},
    {"hg85", "circle or blue triangle", "(or (circle? x) (and (triangle? x) (blue? x)))"},
    {"hg86", "circle, or if triangle then blue",
     "(or (circle? x) (implies (triangle? x) (blue? x)))"},
    {"hg87", "some blue object has its shape",
     "(exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) S)"},
    {"hg88", "has the size of a circle",
     "(exists (lambda x2 (and (equal-size? x x2) (circle? x2))) S)"},
    {"hg89", "another object of its shape is blue",
     "(exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) (non-Xes S))"},
    {"hg90", "another object of its shape is blue or green",
     "(exists (lambda x2 (and (equal-shape? x x2) (or (blue? x2) (green? x2)))) (non-Xes S))"},
    {"hg91", "some blue or green object has its shape",
     "(exists (lambda x2 (and (equal-shape? x x2) (or (blue? x2) (green? x2)))) S)"},
    {"hg93", "the only object that is blue or a circle",
     "(and (or (blue? x) (circle? x)) (exists-one-or-fewer (lambda x2 (or (blue? x2) (circle? "
     "x2))) S))"},
    {"hg94", "the only object that is blue or green",
     "(and (or (blue? x) (green? x)) (exists-one-or-fewer (lambda x2 (or (blue? x2) (green? x2))) "
     "S))"},
    {"hg95", "the only blue circle",
     "(and (blue? x) (and (circle? x) (exists-one-or-fewer (lambda x2 (and (blue? x2) (circle? "
     "x2))) S)))"},
    {"hg96", "alone in its set", "(forall (lambda x2 (equal? x x2)) S)"},
    {"hg97", "has the shape of the only blue object",
     "(and (exists-exactly-one blue? S) (exists (lambda x2 (and (equal-shape? x x2) (blue? x2))) "
     "S))"},
    {"hg98", "smaller than every other object", "(forall (lambda x2 (size> x2 x)) (non-Xes S))"},
    {"hg99", "one of the smallest", "(forall (lambda x2 (size>= x2 x)) S)"},
    {"hg100", "one of the smallest of its shape",
     "(forall (lambda x2 (implies (equal-shape? x x2) (size>= x2 x))) S)"},
    {"hg101", "smaller than every other object of its shape",
     "(forall (lambda x2 (implies (equal-shape? x x2) (size> x2 x))) (non-Xes S))"},
    {"hg102", "exactly one other object is blue", "(exists-exactly-one blue? (non-Xes S))"},
    {"hg103", "the set has exactly one blue object", "(exists-exactly-one blue? S)"},
    {"hg104", "exactly one other object has its color",
     "(exists-exactly-one (lambda x2 (equal-color? x x2)) (non-Xes S))"},
    {"hg105", "exactly one blue object has its shape",
     "(exists-exactly-one (lambda x2 (and (equal-shape? x x2) (blue? x2))) S)"},
    {"hg106", "exactly one other object of its shape is blue",
     "(exists-exactly-one (lambda x2 (and (equal-shape? x x2) (blue? x2))) (non-Xes S))"},
    {"hg108", "every other object of its shape is blue",
     "(forall (lambda x2 (implies (equal-shape? x x2) (blue? x2))) (non-Xes S))"},
    {"hg109", "every object of its shape is blue",
     "(forall (lambda x2 (implies (equal-shape? x x2) (blue? x2))) S)"},
    {"hg110", "other objects have its shape, and all of them are blue",
     "(and (exists (lambda x2 (equal-shape? x x2)) (non-Xes S)) (forall (lambda x2 (implies "
     "(equal-shape? x x2) (blue? x2))) (non-Xes S)))"},
    {"hg111", "all objects of its shape are one color",
     "(forall (lambda x2 (implies (equal-shape? x x2) (equal-color? x x2))) S)"},
    {"hg112", "other objects have its shape, and none of them has its color",
     "(and (exists (lambda x2 (equal-shape? x x2)) (non-Xes S)) (not (exists (lambda x2 (and "
     "(equal-shape? x x2) (equal-color? x x2))) (non-Xes S))))"},
}};

}  // namespace mentalese::wudsy
