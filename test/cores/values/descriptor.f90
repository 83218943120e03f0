! An array whose place and bounds are in a descriptor.
program descriptor
  integer, allocatable :: grid(:, :), unused(:)
  allocate (grid(2, 3))
  grid = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  if (.not. allocated(unused)) call abort()
  allocate (unused(1))
end program
