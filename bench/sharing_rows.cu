// Beside other work (G): a busy warp, half of a GPU, and sorts on 8 streams at once.
#include <algorithm>
#include <chrono>

#include "peers.hpp"
#include "psort_calls.hpp"
#include "support/shared_gpu.cuh"

namespace bench {
namespace {

double time_on_stream(workload& input, const runner& sort) {
  const auto start = std::chrono::steady_clock::now();
  sort();
  check(cudaStreamSynchronize(input.stream));
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double time_beside_warp(workload& input, const runner& sort) {
  // Without other pinned memory, the warp's flags would be mapped anew each time, which slows the next kernels.
  [[maybe_unused]] static const auto* const pinned = new test::other_work(1, false, 0);
  const test::other_work warp(1, false, 0.02);
  return time_on_stream(input, sort);
}

// From here on, the row's input uses that stream.
auto on_half(std::function<runner(workload&)> prepare) {
  return [prepare = std::move(prepare)](workload& input) {
    static const auto* const green = new auto(test::make_green_stream());
    input.stream = green->get();
    return prepare(input);
  };
}

// The ratio is psort's time alone over its time there. The peer's own two times are shown beside it.
row disturbed(std::string name, const description& input, const row& model, bool is_green) {
  const auto own = std::ranges::find(model.contenders, standing::psort, &contender::role)->prepare;
  const auto peer = model.contenders.front().prepare;
  const auto time = is_green ? time_on_stream : time_beside_warp;
  return {std::move(name),
          input,
          {{"cub_alone", standing::other, peer, time_on_stream},
           {"alone", standing::peer, own, time_on_stream},
           {"cub", standing::other, is_green ? on_half(peer) : peer, time},
           {"psort", standing::psort, is_green ? on_half(own) : own, time}}};
}

// Seven more copies of the input are sorted with it, each on a stream of its own.
contender eightfold(std::string name, standing role, runner (*prepare)(workload&)) {
  struct copy {
    workload input;
    std::shared_ptr<CUstream_st> stream = test::make_stream();
    runner sort = {};

    explicit copy(const description& about) : input(about) { input.stream = stream.get(); }
  };
  const auto copies = std::make_shared<std::vector<std::unique_ptr<copy>>>();
  const auto prepare_all = [=](workload& input) {
    copies->clear();
    while (copies->size() < 7) {
      copies->push_back(std::make_unique<copy>(input.about));
      copies->back()->sort = prepare(copies->back()->input);
    }
    return prepare(input);
  };
  const auto time_all = [=](workload& input, const runner& sort) {
    for (const auto& other : *copies) other->input.restore();
    const double time = time_on_stream(input, [&] {
      sort();
      for (const auto& other : *copies) other->sort();
      check(cudaDeviceSynchronize());
    });
    for (const auto& other : *copies) {
      if (other->input.fingerprint(false) != input.fingerprint(false)) throw std::runtime_error("the streams disagree");
    }
    return time;
  };
  return {std::move(name), role, prepare_all, time_all};
}

}  // namespace

void add_sharing_rows(std::vector<row>& rows) {
  for (const auto& [kind, name] : {std::pair{"pairs", "D4"}, {"segments", "S6/pairs"}, {"fold", "R2"}}) {
    const row model = *std::ranges::find(rows, name, &row::name);
    description input = model.input;
    input.count = 1000000;
    rows.push_back(disturbed(std::string("G1/") + kind, input, model, false));
    rows.push_back(disturbed(std::string("G2/") + kind, input, model, true));
  }
  const description pairs{key_type::uint32, 100000, distribution::uniform, 0, {sizeof(u32)}};
  rows.push_back({"G3",
                  pairs,
                  {eightfold("cub_radix", standing::peer, cub_radix), eightfold("cub_merge", standing::peer, cub_merge),
                   eightfold("psort", standing::psort, psort_sort)}});
}

}  // namespace bench
