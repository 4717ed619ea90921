! Millions of calls too small for any GPU: the power method on L^-1 A, for a small matrix A and its
! lower triangle L. It shows what blaslift costs a program that it cannot help.
!
! Usage: small_calls [ORDER [STEPS]]
program small_calls
    use, intrinsic :: iso_fortran_env, only: real64
    use support, only: argument, print_result
    implicit none
    external :: dgemv, dscal, dtrsv
    real(real64), external :: dnrm2

    real(real64), parameter :: one = 1, zero = 0
    real(real64), allocatable :: a(:, :), x(:, :)
    real(real64) :: growth
    integer :: n, steps, step, old, new, i, j

    n = argument(1, 'ORDER', 64)
    steps = argument(2, 'STEPS', 9000000)

    allocate (a(n, n), x(n, 0:1))
    do concurrent(i=1:n, j=1:n)
        a(i, j) = one/(1 + abs(i - j))
    end do
    x = 1

    new = 0
    growth = 0
    do step = 1, steps
        old = new
        new = 1 - old
        call dgemv('N', n, n, one, a, n, x(:, old), 1, zero, x(:, new), 1)
        call dtrsv('L', 'N', 'N', n, a, n, x(:, new), 1)
        growth = dnrm2(n, x(:, new), 1)
        call dscal(n, 1/growth, x(:, new), 1)
    end do

    call print_result('growth', growth)
    call print_result('first', x(1, new))
end program
