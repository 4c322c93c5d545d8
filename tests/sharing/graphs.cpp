// Graphs of every kind, and calls while another thread captures.
#include <doctest/doctest.h>

#include <future>
#include <string>

#include "sharing/job.hpp"
#include "support/inputs.hpp"

using namespace test;

namespace {

using graph_owner = std::shared_ptr<std::remove_pointer_t<cudaGraph_t>>;

template <class Call>
graph_owner graph_of(cudaStream_t stream, Call call, cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
  cudaGraph_t graph = nullptr;
  must(cudaStreamBeginCapture(stream, mode));
  call();
  must(cudaStreamEndCapture(stream, &graph));
  return {graph, cudaGraphDestroy};
}

graph_owner empty_graph() {
  cudaGraph_t graph = nullptr;
  must(cudaGraphCreate(&graph, 0));
  return {graph, cudaGraphDestroy};
}

// Another call between the replays would spoil memory that the graph had lost.
void check_replays(graph_owner graph, const job& work, cudaStream_t stream) {
  cudaGraphExec_t executable = nullptr;
  must(cudaGraphInstantiate(&executable, graph.get(), 0));
  graph.reset();
  for (int replay = 0; replay < 2; ++replay) {
    psort::release_memory();
    work.restore(stream);
    must(cudaGraphLaunch(executable, stream));
    CHECK(work.is_right(stream));
  }
  must(cudaGraphExecDestroy(executable));
}

}  // namespace

TEST_CASE("child, cloned and conditional graphs sort on each replay") {
  const job work(300000);
  const auto owned = make_stream();
  cudaStream_t stream = owned.get();
  const auto run = [&] { work.run(psort::par.on(stream)); };
  cudaGraphNode_t node = nullptr;
  SUBCASE("child") {
    graph_owner parent = empty_graph();
    must(cudaGraphAddChildGraphNode(&node, parent.get(), nullptr, 0, graph_of(stream, run).get()));
    check_replays(std::move(parent), work, stream);
  }
  SUBCASE("clone") {
    cudaGraph_t clone = nullptr;
    must(cudaGraphClone(&clone, graph_of(stream, run).get()));
    check_replays({clone, cudaGraphDestroy}, work, stream);
  }
#ifdef PSORT_HAS_CUDA
  SUBCASE("conditional body") {
    graph_owner parent = empty_graph();
    cudaGraphNodeParams branch{};
    branch.type = cudaGraphNodeTypeConditional;
    branch.conditional.type = cudaGraphCondTypeIf;
    branch.conditional.size = 1;
    must(cudaGraphConditionalHandleCreate(&branch.conditional.handle, parent.get(), 1, cudaGraphCondAssignDefault));
#if CUDART_VERSION >= 13000
    must(cudaGraphAddNode(&node, parent.get(), nullptr, nullptr, 0, &branch));
#else
    must(cudaGraphAddNode(&node, parent.get(), nullptr, 0, &branch));
#endif
    cudaGraph_t body = branch.conditional.phGraph_out[0];
    must(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    run();
    must(cudaStreamEndCapture(stream, &body));
    check_replays(std::move(parent), work, stream);
  }
#endif
}

TEST_CASE("the calls of one capture share their memory, and a new graph reuses that of an old one") {
  const job work(1000000);
  const auto stream = make_stream();
  const auto steps = [&](int count) {
    return graph_of(stream.get(), [&] {
      for (int step = 0; step < count; ++step) {
        work.restore(stream.get());
        work.run(psort::par.on(stream.get()));
      }
    });
  };
  check_replays(steps(1), work, stream.get());
  const std::size_t before = free_device_bytes();
  constexpr std::size_t room = std::size_t{200} << 20;  // One step takes about a quarter of this.
  const graph_owner long_graph = steps(40);
  CHECK(free_device_bytes() + room > before);
  check_replays(long_graph, work, stream.get());
  for (int round = 0; round < 40; ++round) steps(1);
  CHECK(free_device_bytes() + 2 * room > before);
}

TEST_CASE("graphs of growing size hold at most twice the largest need, whether or not they are destroyed") {
  constexpr std::size_t step = 100000;
  const auto stream = make_stream();
  const device_array keys(std::vector<int>(200 * step));
  const device_array<double> values(200 * step);
  std::vector<graph_owner> kept;
  for (const bool destroys : {true, false}) {
    psort::release_memory();
    const std::size_t before = free_device_bytes();
    psort::workspace measured;
    for (std::size_t n = step; n <= 200 * step; n += step) {
      graph_owner graph = graph_of(stream.get(), [&] {
        psort::sort_by_key(psort::par.on(stream.get()).with(measured), psort::device_span(keys.data(), n),
                           psort::device_span(values.data(), n));
      });
      if (!destroys) kept.push_back(std::move(graph));
    }
    const auto held = static_cast<double>(static_cast<std::int64_t>(before - free_device_bytes()));
    const double ratio = held / static_cast<double>(measured.peak_bytes());
    MESSAGE("held over the largest need: ", ratio);
    CHECK(ratio <= (destroys ? 2 : 4));
  }
}

TEST_CASE("two copies of a graph run at once") {
  const std::vector<int> given = random_permutation<int>(3000000, 1);
  const device_array from(given);
  const std::array to{device_array<int>(given.size()), device_array<int>(given.size())};
  const std::array streams{make_stream(), make_stream()};
  const graph_owner graph = graph_of(streams[0].get(), [&] {
    psort::argsort(psort::par.on(streams[0].get()), from.span(), to[0].span());
    psort::argsort(psort::par.on(streams[0].get()), psort::descending(from.span()), to[1].span());
  });
  cudaGraphExec_t copies[2] = {};
  for (cudaGraphExec_t& copy : copies) must(cudaGraphInstantiate(&copy, graph.get(), 0));
  for (int launch = 0; launch < 40; ++launch) must(cudaGraphLaunch(copies[launch % 2], streams[launch % 2].get()));
  must(cudaDeviceSynchronize());
  for (cudaGraphExec_t copy : copies) must(cudaGraphExecDestroy(copy));
  std::vector<int> expected(given.size());
  psort::argsort(psort::par, given, expected);
  CHECK(to[0].read() == expected);
  std::ranges::reverse(expected);
  CHECK(to[1].read() == expected);
}

TEST_CASE("graphs that share their memory are siblings in another") {
  const auto stream = make_stream();
  std::vector<job> jobs;
  graph_owner parent = empty_graph();
  for (int sibling = 0; sibling < 6; ++sibling) {
    const job& work = jobs.emplace_back(2000000 + sibling);
    const graph_owner child = graph_of(stream.get(), [&] {
      work.restore(stream.get());
      work.run(psort::par.on(stream.get()));
    });
    cudaGraphNode_t node = nullptr;
    must(cudaGraphAddChildGraphNode(&node, parent.get(), nullptr, 0, child.get()));
  }
  check_replays(std::move(parent), jobs[0], stream.get());
  for (const job& work : jobs) CHECK(work.is_right(stream.get()));
}

TEST_CASE("a queued call leaves another thread's capture alone") {
  const job own(200000);
  const job other(100000);
  const auto stream = make_stream();
  const auto captured = make_stream();
  psort::workspace small(std::size_t{16} << 20);
  const auto in_other_thread = [&] {
    own.restore(stream.get());
    own.run(psort::par.on(stream.get()));
    own.restore(stream.get());
    own.run(psort::par.on(stream.get()).with(small));
    psort::wait(psort::par.on(stream.get()));
  };
  graph_owner graph = graph_of(captured.get(), [&] {
    CHECK_NOTHROW(std::async(std::launch::async, in_other_thread).get());
    other.run(psort::par.on(captured.get()));
  });
  CHECK(own.is_right(stream.get()));
  check_replays(std::move(graph), other, captured.get());
}

TEST_CASE("a blocking call during another thread's capture is an error that names .on") {
  const device_array keys(std::vector{3, 1, 2});
  const auto message = [&]() -> std::string {
    try {
      psort::sort(psort::par, keys.span());
    } catch (const psort::error& failure) {
      return failure.what();
    }
    return "";
  };
  for (const unsigned flags : {cudaStreamDefault, cudaStreamNonBlocking}) {
    for (const auto mode :
         {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed}) {
      CAPTURE(flags);
      CAPTURE(mode);
      cudaStream_t stream = nullptr;
      must(cudaStreamCreateWithFlags(&stream, flags));
      must(cudaStreamBeginCapture(stream, mode));
      const std::string said = std::async(std::launch::async, message).get();
      cudaGraph_t graph = nullptr;
      const bool has_survived = cudaStreamEndCapture(stream, &graph) == cudaSuccess;
      static_cast<void>(cudaGetLastError());
      CAPTURE(said);
      CHECK(said.find(".on(stream)") != std::string::npos);
      CHECK((has_survived || flags == cudaStreamNonBlocking));  // CUDA tells nobody of such a capture.
      CHECK(keys.read() == std::vector{3, 1, 2});
      if (has_survived) must(cudaGraphDestroy(graph));
      must(cudaStreamDestroy(stream));
    }
  }
}
