/* Whether the real library is an untuned one, such as the reference BLAS. The first long call there
 * would tell, but may take a hundred times what it would on the GPU. */
#ifndef BLASLIFT_ROUTE_LIBRARY_SPEED_H
#define BLASLIFT_ROUTE_LIBRARY_SPEED_H

/* The dgemm_ of a library in use, which must stay loaded; NULL if it has none. */
void library_speed_follow(void *dgemm);

/* Multiply-adds a second, which the first use times on small products. It is 0 if the library is
 * tuned, or if the program uses several. */
double library_speed_if_untuned(void);

#endif
