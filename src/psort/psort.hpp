// All of psort that needs no other library. Kokkos codes include <psort/kokkos.hpp> instead.
#pragma once

#include <psort/argsort.hpp>
#include <psort/bin_by_key.hpp>
#include <psort/copy_into.hpp>
#include <psort/error.hpp>
#include <psort/explain.hpp>
#include <psort/gather.hpp>
#include <psort/is_sorted.hpp>
#include <psort/keyed_by.hpp>
#include <psort/merge_runs.hpp>
#include <psort/order.hpp>
#include <psort/permute.hpp>
#include <psort/policy.hpp>
#include <psort/reduce_by_key.hpp>
#include <psort/scatter.hpp>
#include <psort/scratch_bytes.hpp>
#include <psort/search.hpp>
#include <psort/segmented_sort.hpp>
#include <psort/select_k.hpp>
#include <psort/sort.hpp>
#include <psort/sort_rows.hpp>
#include <psort/span.hpp>
#include <psort/version.hpp>
#include <psort/view_list.hpp>
#include <psort/wait.hpp>
#include <psort/workspace.hpp>
