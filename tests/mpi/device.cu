// Device data, with all ranks on one GPU.
#define PSORT_NO_VENDOR_IN_KERNELS
#include "mpi/errors.hpp"
#include "mpi/signatures.hpp"
#include "support/gpu.hpp"
#include "support/skip.hpp"

namespace {

template <class Local>
auto with_local(Local local) {
  return [local](const auto& call, auto&... arrays) {
    test::on_device_copies([&](auto... views) { call(local, views...); }, arrays...);
  };
}

struct point {
  float x;
  float y;
};

// The device fuses the multiplication with the addition, and the host does not.
struct squared_radius {
  __host__ __device__ float operator()(const point& p) const { return p.x * p.x + p.y * p.y; }
};

__global__ void measure(const point* points, float* radii) { radii[blockIdx.x] = squared_radius{}(points[blockIdx.x]); }

}  // namespace

TEST_CASE("points on a ring, by a function that the host would round differently") {
  constexpr int n = 5000;
  for (test::u64 seed = 0; seed < 20; ++seed) {
    std::vector<point> ring;
    for (const float turn : test::random_below<float>(n, 1 << 20, 100 * seed + test::rank_in(MPI_COMM_WORLD)))
      ring.push_back({std::cos(turn), std::sin(turn)});
    const test::device_array points(ring);
    const test::device_array<float> radii(n);
    psort::sort(psort::distributed(MPI_COMM_WORLD, psort::par), psort::keyed_by(points.span(), squared_radius{}));
    measure<<<n, 1>>>(points.data(), radii.data());
    std::vector<float> all(n * test::size_of(MPI_COMM_WORLD));
    MPI_Allgather(radii.read().data(), n, MPI_FLOAT, all.data(), n, MPI_FLOAT, MPI_COMM_WORLD);
    CHECK(std::ranges::is_sorted(all));
  }
}

TEST_CASE("device data") { test::check_distributed(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("copy_into sets the count of each rank") { test::check_rebalancing(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("keys that are nearly in order") { test::check_time_steps(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("members, bits and long keys") { test::check_key_forms(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("a comparator that is no strict weak order loses nothing, and leaves no error on the stream") {
  const auto stream = test::make_stream();
  const auto local = psort::par.on(stream.get());
  test::check_bad_comparators_across(local, [](const auto& values) { return test::device_array(values); });
  CHECK(test::error_of([&] { psort::wait(local); }) == "no error");
}

TEST_CASE("device data on a stream, in sub-communicators") {
  const auto stream = test::make_stream();
  test::check_sub_communicators(with_local(psort::par_device.on(stream.get())));
}

TEST_CASE("a bad call on one rank, with device data") {
  test::check_distributed_errors([](const std::vector<int>& values) { return test::device_array(values); });
}

TEST_CASE("signatures in a file of the GPU's compiler") { test::check_signatures(); }

TEST_CASE("cuda_aware works between ranks, or is refused") {
  const std::vector<int> given = test::random_permutation<int>(60000, 1);
  const test::device_array keys(given);
  const std::string refusal = test::error_of(
      [&] { psort::sort(psort::distributed(MPI_COMM_WORLD, psort::par, psort::cuda_aware), keys.span()); });
  if (refusal != "no error") {
    CHECK(refusal.starts_with("psort::sort: cuda_aware was asked for, but this MPI says that it has no support"));
    CHECK(keys.read() == given);
    return test::skip("this MPI takes no device pointers");
  }
  test::gives_device_pointers = true;
  test::check_distributed(MPI_COMM_WORLD, with_local(psort::par));
  test::check_rebalancing(MPI_COMM_WORLD, with_local(psort::par));
  test::gives_device_pointers = false;
}
