/* The fuzz build has no OpenMP, so that a failing input fails every time. */
int omp_get_max_threads(void);
void omp_set_num_threads(int count);

int omp_get_max_threads(void)
{
    return 1;
}

void omp_set_num_threads(int count)
{
    (void)count;
}
