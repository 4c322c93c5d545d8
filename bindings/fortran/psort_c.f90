! The C interface (psort/psort.h), as Fortran sees it.
module psort_c
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: psort_ok = 0, psort_failed = 1, psort_no_memory = 2
  integer(c_int), parameter :: psort_any_side = 0, psort_on_host = 1, psort_on_device = 2
  integer(c_int), parameter :: psort_ascending = 0, psort_descending = 1

  type, bind(c) :: psort_policy
    integer(c_int) :: side = psort_any_side
    integer(c_int) :: is_queued = 0
    type(c_ptr) :: stream = c_null_ptr
    integer(c_int) :: has_device = 0
    integer(c_int) :: device = 0
    integer(c_int) :: threads = 0
    integer(c_int) :: base = 1
    type(c_funptr) :: allocate = c_null_funptr
    type(c_funptr) :: deallocate = c_null_funptr
    type(c_ptr) :: pool = c_null_ptr
  end type

  type, bind(c) :: array
    type(c_ptr) :: data
    integer(c_int) :: type, rank
    integer(c_int64_t) :: extent(3), stride(3)
    integer(c_size_t) :: element_bytes
    integer(c_int) :: direction
    type(c_ptr) :: source
  end type

  type, bind(c) :: runs
    integer(c_int64_t) :: count = 0
    type(c_ptr) :: count_into = c_null_ptr, starts = c_null_ptr, ids = c_null_ptr
  end type

  interface
    subroutine describe(given, made) bind(c, name="psort_describe_fortran")
      import
      type(*), dimension(..), intent(in), target :: given
      type(array), intent(out) :: made
    end subroutine
    type(c_ptr) function c_error_message() bind(c, name="psort_error_message")
      import
    end function
    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
    integer(c_int) function c_sort(policy, keys) &
        bind(c, name="psort_sort")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys
    end function
    integer(c_int) function c_sort_by_key(policy, keys, key_count, values, value_count, order) &
        bind(c, name="psort_sort_by_key")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys(*)
      integer(c_int), value :: key_count
      type(array), intent(in) :: values(*)
      integer(c_int), value :: value_count
      type(c_ptr), value :: order
    end function
    integer(c_int) function c_argsort(policy, keys, key_count, order) &
        bind(c, name="psort_argsort")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys(*)
      integer(c_int), value :: key_count
      type(array), intent(in) :: order
    end function
    integer(c_int) function c_segmented_sort(policy, offsets, keys, key_count, values, value_count) &
        bind(c, name="psort_segmented_sort")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: offsets
      type(array), intent(in) :: keys(*)
      integer(c_int), value :: key_count
      type(array), intent(in) :: values(*)
      integer(c_int), value :: value_count
    end function
    integer(c_int) function c_permute(policy, order, values, value_count) &
        bind(c, name="psort_permute")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: order
      type(array), intent(in) :: values(*)
      integer(c_int), value :: value_count
    end function
    integer(c_int) function c_bin_by_key(policy, offsets, bins, values, value_count) &
        bind(c, name="psort_bin_by_key")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: offsets
      type(array), intent(in) :: bins
      type(array), intent(in) :: values(*)
      integer(c_int), value :: value_count
    end function
    integer(c_int) function c_argsort_bins(policy, offsets, bins, order) &
        bind(c, name="psort_argsort_bins")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: offsets
      type(array), intent(in) :: bins
      type(array), intent(in) :: order
    end function
    integer(c_int) function c_sort_reduce_by_key(policy, keys, key_count, values, found) &
        bind(c, name="psort_sort_reduce_by_key")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys(*)
      integer(c_int), value :: key_count
      type(array), intent(in) :: values
      type(runs), intent(inout) :: found
    end function
    integer(c_int) function c_sort_unique(policy, keys, key_count, found) &
        bind(c, name="psort_sort_unique")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys(*)
      integer(c_int), value :: key_count
      type(runs), intent(inout) :: found
    end function
    integer(c_int) function c_select_k(policy, keys, out_keys, out_indices) &
        bind(c, name="psort_select_k")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys
      type(array), intent(in) :: out_keys
      type(array), intent(in) :: out_indices
    end function
    integer(c_int) function c_lower_bound(policy, keys, queries, positions) &
        bind(c, name="psort_lower_bound")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys
      type(array), intent(in) :: queries
      type(array), intent(in) :: positions
    end function
    integer(c_int) function c_upper_bound(policy, keys, queries, positions) &
        bind(c, name="psort_upper_bound")
      import
      type(psort_policy), intent(in) :: policy
      type(array), intent(in) :: keys
      type(array), intent(in) :: queries
      type(array), intent(in) :: positions
    end function
    integer(c_int) function c_wait(policy) &
        bind(c, name="psort_wait")
      import
      type(psort_policy), intent(in) :: policy
    end function
  end interface
end module
