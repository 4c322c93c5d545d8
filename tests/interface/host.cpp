// Host data: the operations, and the policies, containers and types that work only there.
#include <array>
#include <memory>
#include <span>

#include "interface/operations.hpp"
#include "support/mdspan.hpp"

TEST_CASE("the policies of the host") {
  CHECK(sorts(psort::reference));
  CHECK(sorts(psort::par_host));
}

TEST_CASE("containers") {
  std::array keys{1, 0, 1};
  ints numbers{0, 1, 2};
  std::vector<std::unique_ptr<int>> movable(3);
  movable[1] = std::make_unique<int>(7);
  psort::sort_by_key(psort::seq, keys, std::span(numbers), movable);
  CHECK(keys == std::array{0, 1, 1});
  CHECK(numbers == ints{1, 0, 2});
  CHECK(movable[0] != nullptr);

  const test::mdspan<int, 1> line{numbers.data(), {3}, {1}};
  CHECK(order_of(line, 3) == ints{1, 0, 2});
  CHECK(order_of(psort::host_span(line), 3) == ints{1, 0, 2});
  CHECK(psort::host_span<int, 2>(numbers.data(), 3, 1).data() == numbers.data());
}

TEST_CASE("a function, a comparator and an operator") {
  ints keys{25, 11, 21, 19};
  CHECK(order_of(psort::keyed_by(keys, [](int key) { return key % 10; }), 4) == ints{1, 2, 0, 3});

  // The operator does not commute, and each run keeps its first key.
  ints digits{1, 2, 3, 4};
  const auto by_tens = [](int a, int b) { return a / 10 < b / 10; };
  const auto last = [](int /*earlier*/, int later) { return later; };
  CHECK(psort::sort_reduce_by_key(psort::seq, psort::ordered_by(keys, by_tens), digits, last) == 2);
  CHECK(ints{keys[0], keys[1], digits[0], digits[1]} == ints{11, 25, 4, 3});
}
