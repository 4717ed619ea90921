! Multiplies by a band matrix with sgbmv and solves with its upper triangle with stbsv, many times,
! and checks both against double precision. band_job.c is the same program in C.
!
! Usage: band_job [ORDER [REPEATS]]
program band_job
    use, intrinsic :: iso_fortran_env, only: real64
    use support, only: argument, fail, seconds
    implicit none
    external :: sgbmv, stbsv

    integer, parameter :: k = 3 ! diagonals on each side of the main one
    real, allocatable :: band(:, :), upper(:, :), x(:), y(:), b(:), solution(:)
    real(real64), allocatable :: exact_y(:), exact_b(:)
    real(real64) :: term, start, marks(3), spent(2)
    integer :: n, repeats, timed, repeat, i, j

    n = argument(1, 'ORDER', 1507898)
    repeats = argument(2, 'REPEATS', 200)

    ! Element (i, j) of the matrix is band(k + 1 + i - j, j).
    allocate (band(2*k + 1, n), source=0.0)
    allocate (exact_y(n), exact_b(n), source=0.0_real64)
    allocate (x(n), y(n), b(n), solution(n), upper(k + 1, n))
    do j = 1, n
        x(j) = 1 + mod(j, 11)/11.0
        do i = max(1, j - k), min(n, j + k)
            band(k + 1 + i - j, j) = merge(4.0, 0.1, i == j) + mod(i + 2*mod(j, 13), 13)/17.0
            term = real(band(k + 1 + i - j, j), real64)*x(j)
            exact_y(i) = exact_y(i) + term
            if (i <= j) exact_b(i) = exact_b(i) + term
        end do
    end do
    upper(:, :) = band(:k + 1, :)
    b(:) = real(exact_b)

    ! Calls are timed in the last quarter, when start-up is over.
    timed = (repeats + 3)/4
    spent = 0
    start = seconds()
    do repeat = 1, repeats
        solution(:) = b
        marks(1) = seconds()
        call sgbmv('N', n, n, k, k, 1.0, band, 2*k + 1, x, 1, 0.0, y, 1)
        marks(2) = seconds()
        call stbsv('U', 'N', 'N', n, k, upper, k + 1, solution, 1)
        marks(3) = seconds()
        if (repeat > repeats - timed) spent = spent + marks(2:) - marks(:2)
    end do
    print '(a, i0, a, i0, a, f7.2, a)', 'order ', n, ', ', repeats, ' repeats:', seconds() - start, ' s'

    call check(1, 'sgbmv', abs(y/exact_y - 1))
    call check(2, 'stbsv', abs(solution/real(x, real64) - 1))

contains

    subroutine check(which, routine, relative_errors)
        integer, intent(in) :: which
        character(*), intent(in) :: routine
        real(real64), intent(in) :: relative_errors(:)

        print '(2a, f8.3, a, es8.1)', routine, ':', 1000*spent(which)/timed, &
            ' ms a call, largest relative error', maxval(relative_errors)
        if (.not. all(relative_errors < 2e-6)) call fail(routine//' gave a wrong result')
    end subroutine

end program
