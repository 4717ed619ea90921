! Solves a dense system with ScaLAPACK's pdgesv on a row of MPI ranks. Each rank's share of the work
! is its own dgemm and dtrsm calls.
!
! Usage: mpirun -n RANKS scalapack_solve [ORDER [BLOCK]]
program scalapack_solve
    use, intrinsic :: iso_fortran_env, only: real64
    use support, only: argument, fail
    implicit none
    external :: blacs_exit, blacs_get, blacs_gridinit, blacs_pinfo, descinit, pdgesv
    integer, external :: indxl2g, numroc

    real(real64), allocatable :: a(:, :), b(:), x(:)
    integer, allocatable :: pivots(:)
    integer :: n, block, rank, ranks, grid, columns, a_layout(9), b_layout(9), info, i, j

    n = argument(1, 'ORDER', 8192)
    block = argument(2, 'BLOCK', 512)

    call blacs_pinfo(rank, ranks)
    call blacs_get(-1, 0, grid)
    call blacs_gridinit(grid, 'Row-major', 1, ranks)
    call descinit(a_layout, n, n, block, block, 0, 0, grid, n, info)
    call descinit(b_layout, n, 1, block, block, 0, 0, grid, n, info)

    ! Blocks of columns go round the ranks. Rank 0 has the right-hand side.
    columns = numroc(n, block, rank, 0, ranks)
    allocate (a(n, max(columns, 1)), b(n), x(n), pivots(n + block))
    do j = 1, columns
        a(:, j) = matrix_column(indxl2g(j, block, rank, 0, ranks))
    end do
    x(:) = [(1 + mod(i, 7), i=1, n)]
    b = 0
    if (rank == 0) then
        do j = 1, n
            b(:) = b + matrix_column(j)*x(j)
        end do
    end if

    call pdgesv(n, 1, a, 1, 1, a_layout, pivots, b, 1, 1, b_layout, info)
    call blacs_exit(0)
    if (info /= 0) call fail('pdgesv found the matrix singular')

    if (rank == 0) then
        print '(a, i0, a, i0, a, es8.1)', 'order ', n, ' on ', ranks, &
            ' ranks: largest relative error', maxval(abs(b/x - 1))
        if (.not. all(abs(b/x - 1) < 1e-10_real64)) call fail('pdgesv gave a wrong result')
    end if

contains

    ! Its largest element is on the anti-diagonal, so the factorisation has to pivot.
    function matrix_column(column) result(values)
        integer, intent(in) :: column
        real(real64) :: values(n)
        integer :: row

        do row = 1, n
            values(row) = mod(mod(row, 101)*mod(column, 103), 97)/97.0_real64 - 0.5_real64
        end do
        values(n + 1 - column) = n
    end function

end program
