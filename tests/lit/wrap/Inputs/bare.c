// A bare kernel needs no OpenMP runtime on the device.
void triple(char *out, int x) {
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1) is_device_ptr(out)
    *out = 3 * x;
}
