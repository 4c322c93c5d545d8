// Each header that <psort/psort.hpp> gathers declares its names by the time that it has been read. <psort/kokkos.hpp>
// and <psort/mpi.hpp> come first in files of their own.
#include <psort/version.hpp>
static_assert(PSORT_VERSION >= 300);
static_assert(PSORT_VERSION == PSORT_VERSION_MAJOR * 10000 + PSORT_VERSION_MINOR * 100 + PSORT_VERSION_PATCH);

// NOLINTBEGIN(misc-unused-using-decls): a declaration is the check
#include <psort/error.hpp>
using psort::error;
#include <psort/span.hpp>
using psort::host_span, psort::device_span, psort::stride, psort::pitch, psort::tiles;
#include <psort/workspace.hpp>
using psort::workspace, psort::allocator, psort::release_memory;
#include <psort/view_list.hpp>
using psort::view_list;
#include <psort/policy.hpp>
using psort::reference, psort::seq, psort::warp, psort::warp_of, psort::block, psort::block_of, psort::par,
    psort::par_host, psort::par_device, psort::scratch, psort::vendor, psort::validated;
#include <psort/order.hpp>
using psort::descending, psort::ordered_by, psort::lexicographic, psort::at_most, psort::order_into,
    psort::inverse_into;
#include <psort/keyed_by.hpp>
using psort::keyed_by, psort::key_bits, psort::computed;
#include <psort/rebin.hpp>
using psort::rebin;
#include <psort/arrange.hpp>
using psort::within, psort::outside_last, psort::interleaved;
#include <psort/copy_into.hpp>
using psort::copy_into;
#include <psort/outputs.hpp>
using psort::count_into, psort::offsets_into, psort::run_ids_into;
#include <psort/wait.hpp>
using psort::wait;
#include <psort/sort.hpp>
using psort::sort, psort::sort_by_key;
#include <psort/argsort.hpp>
using psort::argsort;
#include <psort/permute.hpp>
using psort::permute;
#include <psort/gather.hpp>
using psort::gather;
#include <psort/scatter.hpp>
using psort::scatter;
#include <psort/segmented_sort.hpp>
using psort::segmented_sort, psort::segments;
#include <psort/sort_rows.hpp>
using psort::sort_rows, psort::argsort_rows;
#include <psort/bin_by_key.hpp>
using psort::bin_by_key, psort::argsort_bins;
#include <psort/reduce_by_key.hpp>
using psort::reduce_by_key, psort::sort_reduce_by_key, psort::segmented_sort_reduce_by_key, psort::sort_unique;
using psort::segmented_sort_unique;
#include <psort/select_k.hpp>
using psort::select_k;
#include <psort/merge_runs.hpp>
using psort::merge_runs;
#include <psort/search.hpp>
using psort::lower_bound, psort::upper_bound;
#include <psort/is_sorted.hpp>
using psort::is_sorted;
#include <psort/scratch_bytes.hpp>
using psort::scratch_bytes;
#include <psort/explain.hpp>
using psort::explain;
// NOLINTEND(misc-unused-using-decls)

#if (EXPECTS_CUDA && !defined(PSORT_HAS_CUDA)) || (EXPECTS_HIP && !defined(PSORT_HAS_HIP))
#error "no macro names the toolkit that psort was built with"
#endif
