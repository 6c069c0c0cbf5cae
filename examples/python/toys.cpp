// An extension module of a user's own, which offers a grammar of C++ types to the Python package.
#include <mentalese/python.hpp>

namespace toys {

using namespace mentalese;

struct Toy {
  bool red;
  int legs;
};

struct Toys {
  using start = bool;
  static constexpr auto rules =
      extend<Connectives>(rule<"red">(&Toy::red, weight{3}),
                          rule<"biped">([](Toy toy) { return toy.legs == 2; }, weight{3}));
};

PYBIND11_MODULE(toys, module) {
  python::offer<Toys>(module, "grammar", [](pybind11::handle toy) {
    return Toy{toy.attr("red").cast<bool>(), toy.attr("legs").cast<int>()};
  });
}

}  // namespace toys
