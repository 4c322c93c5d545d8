# The compiled part of the GPU backend, which is the same on every platform.
set(PSORT_GPU_SOURCE_DIR ${CMAKE_CURRENT_LIST_DIR}/src)
set(PSORT_GPU_SOURCES
    array_sort.cpp bins.cu checks.cu element_sort.cpp primitives.cu sort_plan.cpp survey.cu
    fold/compact.cu fold/dense.cu fold/fold.cpp fold/fold_steps.cpp fold/run_outputs.cu
    fold/short_rows.cu fold/sums.cu
    group_sort/group_sort.cu
    permute/columns.cu permute/elements.cu permute/fields.cpp permute/permute.cpp permute/row_mover.cpp
    permute/rows.cu permute/sources.cpp
    radix_sort/buckets.cu radix_sort/count.cu radix_sort/element_leaves.cu radix_sort/pass.cu
    radix_sort/radix_sort.cpp
    runtime/allocator.cpp runtime/call_scope.cpp runtime/device_tuning.cpp runtime/devices.cpp runtime/faults.cpp
    runtime/shelf.cpp runtime/staging.cpp runtime/turns.cu
    sample_sort/classify.cu sample_sort/kernels_u32.cu sample_sort/kernels_u64.cu sample_sort/sample_sort.cpp
    sample_sort/short_segments.cu
    select/chunks.cu select/select.cpp select/threshold.cu
    sorted/is_sorted.cu sorted/merge_runs.cu sorted/search.cu
    split_sort/merge.cu split_sort/place.cu split_sort/split.cu split_sort/split_sort.cpp
    tuple/tuple_sort.cpp tuple/word_layout.cpp tuple/words.cu)
list(TRANSFORM PSORT_GPU_SOURCES PREPEND ${PSORT_GPU_SOURCE_DIR}/)
