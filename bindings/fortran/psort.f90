! psort for Fortran. Each procedure takes arrays of any type, also sections, on the host or on a device. Indices, offsets
! and bins count from 1. A value such as x(3, n) moves along its last dimension, and x(n, 3) needs value_dim=1. Without
! `stat`, an error stops the program with its message.
!
! The procedures are written in C++, since gfortran would copy a component such as p%x for one in Fortran.
module psort
  use, intrinsic :: iso_c_binding, only: c_char, c_f_pointer, c_funptr, c_int, c_null_funptr, c_null_ptr, c_ptr, c_size_t
  implicit none
  private :: c_char, c_f_pointer, c_funptr, c_int, c_null_funptr, c_null_ptr, c_ptr, c_size_t

  integer(c_int), parameter :: psort_ok = 0, psort_failed = 1, psort_no_memory = 2
  integer(c_int), parameter :: psort_any_side = 0, psort_on_host = 1, psort_on_device = 2
  integer(c_int), parameter :: psort_ascending = 0, psort_descending = 1

  ! As in psort/psort.h.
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

  interface
    ! A matrix is sorted along `dim`, which is 1 unless given.
    subroutine psort_sort(keys, direction, dim, policy, stat) bind(c, name="psort_fortran_sort")
      import
      type(*), dimension(..), intent(inout), target :: keys
      integer(c_int), intent(in), optional :: direction, dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Ties of the keys go by keys2, and then by keys3.
    subroutine psort_sort_by_key(keys, v1, v2, v3, v4, v5, v6, v7, v8, keys2, keys3, direction, value_dim, policy, stat) &
        bind(c, name="psort_fortran_sort_by_key")
      import
      type(*), dimension(..), intent(inout), target :: keys
      type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8, keys2, keys3
      integer(c_int), intent(in), optional :: direction, value_dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! keys(order) is sorted.
    subroutine psort_argsort(keys, order, keys2, keys3, direction, dim, policy, stat) &
        bind(c, name="psort_fortran_argsort")
      import
      type(*), dimension(..), intent(in), target :: keys
      type(*), dimension(..), intent(inout), target :: order
      type(*), dimension(..), intent(in), target, optional :: keys2, keys3
      integer(c_int), intent(in), optional :: direction, dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Sorts each keys(offsets(s):offsets(s + 1) - 1).
    subroutine psort_segmented_sort(offsets, keys, v1, v2, v3, v4, v5, v6, v7, v8, direction, value_dim, policy, stat) &
        bind(c, name="psort_fortran_segmented_sort")
      import
      type(*), dimension(..), intent(in), target :: offsets
      type(*), dimension(..), intent(inout), target :: keys
      type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8
      integer(c_int), intent(in), optional :: direction, value_dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! v = v(order) for each value.
    subroutine psort_permute(order, v1, v2, v3, v4, v5, v6, v7, v8, value_dim, policy, stat) &
        bind(c, name="psort_fortran_permute")
      import
      type(*), dimension(..), intent(in), target :: order
      type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8
      integer(c_int), intent(in), optional :: value_dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! The bins are 1 to size(starts) - 1. Afterwards, bin b has the elements starts(b) to starts(b + 1) - 1.
    subroutine psort_bin_by_key(starts, bins, v1, v2, v3, v4, v5, v6, v7, v8, value_dim, policy, stat) &
        bind(c, name="psort_fortran_bin_by_key")
      import
      type(*), dimension(..), intent(inout), target :: starts, bins
      type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8
      integer(c_int), intent(in), optional :: value_dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! The order and the starts of psort_bin_by_key. Nothing moves.
    subroutine psort_argsort_bins(starts, bins, order, policy, stat) bind(c, name="psort_fortran_argsort_bins")
      import
      type(*), dimension(..), intent(in), target :: bins
      type(*), dimension(..), intent(inout), target :: starts, order
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Sums the values of equal keys into the first `count` elements. That is an integer of 4 or 8 bytes on the host.
    subroutine psort_sort_reduce_by_key(keys, values, count, keys2, keys3, value_dim, policy, stat) &
        bind(c, name="psort_fortran_sort_reduce_by_key")
      import
      type(*), dimension(..), intent(inout), target :: keys, values, count
      type(*), dimension(..), intent(inout), target, optional :: keys2, keys3
      integer(c_int), intent(in), optional :: value_dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Leaves the `count` distinct keys at the front, in order.
    subroutine psort_sort_unique(keys, count, keys2, keys3, policy, stat) bind(c, name="psort_fortran_sort_unique")
      import
      type(*), dimension(..), intent(inout), target :: keys, count
      type(*), dimension(..), intent(inout), target, optional :: keys2, keys3
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! The first keys of the sorted order, with their indices.
    subroutine psort_select_k(keys, out_keys, out_indices, direction, dim, policy, stat) &
        bind(c, name="psort_fortran_select_k")
      import
      type(*), dimension(..), intent(in), target :: keys
      type(*), dimension(..), intent(inout), target :: out_keys, out_indices
      integer(c_int), intent(in), optional :: direction, dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine

    ! Waits for the policy's stream, and reports the errors of the calls that were queued on it.
    subroutine psort_wait(policy, stat) bind(c, name="psort_fortran_wait")
      import
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine
  end interface

  abstract interface
    subroutine psort_search(keys, queries, positions, direction, dim, policy, stat) bind(c)
      import
      type(*), dimension(..), intent(in), target :: keys, queries
      type(*), dimension(..), intent(inout), target :: positions
      integer(c_int), intent(in), optional :: direction, dim
      type(psort_policy), intent(in), optional :: policy
      integer(c_int), intent(out), optional :: stat
    end subroutine
  end interface

  ! For each query, the index of the first key that does not precede it, and of the first that follows it.
  procedure(psort_search), bind(c, name="psort_fortran_lower_bound") :: psort_lower_bound
  procedure(psort_search), bind(c, name="psort_fortran_upper_bound") :: psort_upper_bound

contains

  ! Of this thread's last call that failed.
  function psort_error_message() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      type(c_ptr) function message(length) bind(c, name="psort_fortran_message")
        import
        integer(c_size_t), intent(out) :: length
      end function
    end interface
    integer(c_size_t) :: length
    type(c_ptr) :: first

    first = message(length)
    call c_f_pointer(first, letters, [length])
    allocate (character(length) :: text)
    text = transfer(letters, text)
  end function
end module
