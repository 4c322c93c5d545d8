! psort for Fortran. Each procedure takes arrays of any type, also sections, on the host or on a device. Indices, offsets
! and bins count from 1. Without `stat`, an error stops the program with its message.
!
! The procedures are bind(c), since gfortran would otherwise copy a component such as p%x in and out.
module psort
  use psort_c
  implicit none
  private
  public :: psort_policy, psort_any_side, psort_on_host, psort_on_device, psort_ok, psort_failed, psort_no_memory
  public :: psort_ascending, psort_descending
  public :: psort_sort, psort_sort_by_key, psort_argsort, psort_segmented_sort, psort_permute, psort_bin_by_key
  public :: psort_argsort_bins, psort_sort_reduce_by_key, psort_sort_unique, psort_select_k, psort_lower_bound
  public :: psort_upper_bound, psort_wait, psort_error_message

  type :: list
    type(array) :: at(8)
    integer(c_int) :: count = 0
  end type

contains

  ! A matrix is sorted along `dim`, which is 1 unless given.
  subroutine psort_sort(keys, direction, dim, policy, stat) bind(c, name="psort_fortran_sort")
    type(*), dimension(..), intent(inout), target :: keys
    integer(c_int), intent(in), optional :: direction, dim
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat

    call finish(c_sort(or_default(policy), along(keys, dim, direction)), stat)
  end subroutine

  ! Ties of the keys go by keys2, and then by keys3.
  subroutine psort_sort_by_key(keys, v1, v2, v3, v4, v5, v6, v7, v8, keys2, keys3, direction, policy, stat) &
      bind(c, name="psort_fortran_sort_by_key")
    type(*), dimension(..), intent(inout), target :: keys
    type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8, keys2, keys3
    integer(c_int), intent(in), optional :: direction
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat
    type(list) :: parts, values

    call add_keys(parts, keys, keys2, keys3, direction)
    call add_values(values, parts%at(1), v1, v2, v3, v4, v5, v6, v7, v8)
    call finish(c_sort_by_key(or_default(policy), parts%at, parts%count, values%at, values%count, c_null_ptr), stat)
  end subroutine

  ! keys(order) is sorted.
  subroutine psort_argsort(keys, order, keys2, keys3, direction, dim, policy, stat) &
      bind(c, name="psort_fortran_argsort")
    type(*), dimension(..), intent(in), target :: keys
    type(*), dimension(..), intent(inout), target :: order
    type(*), dimension(..), intent(in), target, optional :: keys2, keys3
    integer(c_int), intent(in), optional :: direction, dim
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat
    type(list) :: parts

    call add_keys(parts, keys, keys2, keys3, direction, dim)
    call finish(c_argsort(or_default(policy), parts%at, parts%count, along(order, dim)), stat)
  end subroutine

  ! Sorts each keys(offsets(s):offsets(s + 1) - 1).
  subroutine psort_segmented_sort(offsets, keys, v1, v2, v3, v4, v5, v6, v7, v8, direction, policy, stat) &
      bind(c, name="psort_fortran_segmented_sort")
    type(*), dimension(..), intent(in), target :: offsets
    type(*), dimension(..), intent(inout), target :: keys
    type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8
    integer(c_int), intent(in), optional :: direction
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat
    type(list) :: parts, values

    call add_keys(parts, keys, direction=direction)
    call add_values(values, parts%at(1), v1, v2, v3, v4, v5, v6, v7, v8)
    call finish(c_segmented_sort(or_default(policy), along(offsets), parts%at, 1, values%at, values%count), stat)
  end subroutine

  ! v = v(order) for each value.
  subroutine psort_permute(order, v1, v2, v3, v4, v5, v6, v7, v8, policy, stat) &
      bind(c, name="psort_fortran_permute")
    type(*), dimension(..), intent(in), target :: order
    type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat
    type(list) :: values

    call add_values(values, along(order), v1, v2, v3, v4, v5, v6, v7, v8)
    call finish(c_permute(or_default(policy), along(order), values%at, values%count), stat)
  end subroutine

  ! The bins are 1 to size(starts) - 1. Afterwards, bin b has the elements starts(b) to starts(b + 1) - 1.
  subroutine psort_bin_by_key(starts, bins, v1, v2, v3, v4, v5, v6, v7, v8, policy, stat) &
      bind(c, name="psort_fortran_bin_by_key")
    type(*), dimension(..), intent(inout), target :: starts, bins
    type(*), dimension(..), intent(inout), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat
    type(list) :: values

    call add_values(values, along(bins), v1, v2, v3, v4, v5, v6, v7, v8)
    call finish(c_bin_by_key(or_default(policy), along(starts), along(bins), values%at, values%count), stat)
  end subroutine

  ! The order and the starts of psort_bin_by_key. Nothing moves.
  subroutine psort_argsort_bins(starts, bins, order, policy, stat) bind(c, name="psort_fortran_argsort_bins")
    type(*), dimension(..), intent(inout), target :: starts, order
    type(*), dimension(..), intent(in), target :: bins
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat

    call finish(c_argsort_bins(or_default(policy), along(starts), along(bins), along(order)), stat)
  end subroutine

  ! Sums the values of equal keys into the first `count` elements.
  subroutine psort_sort_reduce_by_key(keys, values, count, keys2, keys3, policy, stat) &
      bind(c, name="psort_fortran_sort_reduce_by_key")
    type(*), dimension(..), intent(inout), target :: keys, values
    integer(c_int), intent(out) :: count
    type(*), dimension(..), intent(inout), target, optional :: keys2, keys3
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat
    type(list) :: parts, summed
    type(runs) :: found

    call add_keys(parts, keys, keys2, keys3)
    call add_values(summed, parts%at(1), values)
    call finish(c_sort_reduce_by_key(or_default(policy), parts%at, parts%count, summed%at(1), found), stat)
    count = int(found%count)
  end subroutine

  ! Leaves the `count` distinct keys at the front, in order.
  subroutine psort_sort_unique(keys, count, keys2, keys3, policy, stat) bind(c, name="psort_fortran_sort_unique")
    type(*), dimension(..), intent(inout), target :: keys
    integer(c_int), intent(out) :: count
    type(*), dimension(..), intent(inout), target, optional :: keys2, keys3
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat
    type(list) :: parts
    type(runs) :: found

    call add_keys(parts, keys, keys2, keys3)
    call finish(c_sort_unique(or_default(policy), parts%at, parts%count, found), stat)
    count = int(found%count)
  end subroutine

  ! The first keys of the sorted order, with their indices.
  subroutine psort_select_k(keys, out_keys, out_indices, direction, dim, policy, stat) &
      bind(c, name="psort_fortran_select_k")
    type(*), dimension(..), intent(in), target :: keys
    type(*), dimension(..), intent(inout), target :: out_keys, out_indices
    integer(c_int), intent(in), optional :: direction, dim
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat

    call finish(c_select_k(or_default(policy), along(keys, dim, direction), along(out_keys, dim), &
                           along(out_indices, dim)), stat)
  end subroutine

  ! The index of the first key that does not precede each query.
  subroutine psort_lower_bound(keys, queries, positions, direction, dim, policy, stat) &
      bind(c, name="psort_fortran_lower_bound")
    type(*), dimension(..), intent(in), target :: keys, queries
    type(*), dimension(..), intent(inout), target :: positions
    integer(c_int), intent(in), optional :: direction, dim
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat

    call finish(c_lower_bound(or_default(policy), along(keys, dim, direction), along(queries, dim), &
                              along(positions, dim)), stat)
  end subroutine

  ! The index of the first key that follows each query.
  subroutine psort_upper_bound(keys, queries, positions, direction, dim, policy, stat) &
      bind(c, name="psort_fortran_upper_bound")
    type(*), dimension(..), intent(in), target :: keys, queries
    type(*), dimension(..), intent(inout), target :: positions
    integer(c_int), intent(in), optional :: direction, dim
    type(psort_policy), intent(in), optional :: policy
    integer(c_int), intent(out), optional :: stat

    call finish(c_upper_bound(or_default(policy), along(keys, dim, direction), along(queries, dim), &
                              along(positions, dim)), stat)
  end subroutine

  ! Waits for the policy's stream, and reports the errors of the calls that were queued on it.
  subroutine psort_wait(policy, stat) bind(c, name="psort_fortran_wait")
    type(psort_policy), intent(in) :: policy
    integer(c_int), intent(out), optional :: stat

    call finish(c_wait(policy), stat)
  end subroutine

  ! Of this thread's last call that failed.
  function psort_error_message() result(text)
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)

    call c_f_pointer(c_error_message(), letters, [c_length(c_error_message())])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function

  subroutine finish(status, stat)
    integer(c_int), intent(in) :: status
    integer(c_int), intent(out), optional :: stat
    character(:), allocatable :: text

    if (present(stat)) stat = status
    if (present(stat) .or. status == psort_ok) return
    text = psort_error_message()
    error stop text
  end subroutine

  type(psort_policy) function or_default(policy)
    type(psort_policy), intent(in), optional :: policy

    or_default = psort_policy()
    if (present(policy)) or_default = policy
  end function

  ! The C interface sorts the rows of a matrix. A `dim` that the array lacks gives it a rank that the call refuses.
  type(array) function along(given, dim, direction) result(made)
    type(*), dimension(..), intent(in), target :: given
    integer(c_int), intent(in), optional :: dim, direction
    integer :: sorted

    call describe(given, made)
    sorted = 1
    if (present(dim)) sorted = dim
    if (made%rank == 2 .and. sorted == 1) call put_first(made, 2)
    if (sorted < 1 .or. sorted > made%rank) made%rank = 0
    if (present(direction)) made%direction = direction
  end function

  subroutine put_first(made, dim)
    type(array), intent(inout) :: made
    integer(c_int), intent(in) :: dim

    made%extent(1:dim) = cshift(made%extent(1:dim), -1)
    made%stride(1:dim) = cshift(made%stride(1:dim), -1)
  end subroutine

  subroutine add_keys(parts, keys, keys2, keys3, direction, dim)
    type(list), intent(inout) :: parts
    type(*), dimension(..), intent(in), target :: keys
    type(*), dimension(..), intent(in), target, optional :: keys2, keys3
    integer(c_int), intent(in), optional :: direction, dim

    call add(parts, along(keys, dim, direction))
    if (present(keys2)) call add(parts, along(keys2, dim, direction))
    if (present(keys3)) call add(parts, along(keys3, dim, direction))
  end subroutine

  subroutine add(all, one)
    type(list), intent(inout) :: all
    type(array), intent(in) :: one

    all%count = all%count + 1
    all%at(all%count) = one
  end subroutine

  subroutine add_values(values, keys, v1, v2, v3, v4, v5, v6, v7, v8)
    type(list), intent(inout) :: values
    type(array), intent(in) :: keys
    type(*), dimension(..), intent(in), target, optional :: v1, v2, v3, v4, v5, v6, v7, v8

    if (present(v1)) call add(values, beside(keys, v1))
    if (present(v2)) call add(values, beside(keys, v2))
    if (present(v3)) call add(values, beside(keys, v3))
    if (present(v4)) call add(values, beside(keys, v4))
    if (present(v5)) call add(values, beside(keys, v5))
    if (present(v6)) call add(values, beside(keys, v6))
    if (present(v7)) call add(values, beside(keys, v7))
    if (present(v8)) call add(values, beside(keys, v8))
  end subroutine

  ! A value such as x(3, n) or x(n, 3) moves along the dimension that has the length of the keys. If both have it, that is
  ! the last, which keeps the components of an element together in memory.
  type(array) function beside(keys, value) result(made)
    type(array), intent(in) :: keys
    type(*), dimension(..), intent(in), target :: value

    call describe(value, made)
    if (made%rank < 2 .or. made%rank > 3) return
    if (keys%rank == 2) then
      call put_first(made, 2)
    else if (made%extent(made%rank) == keys%extent(1)) then
      call put_first(made, made%rank)
    end if
  end function
end module
