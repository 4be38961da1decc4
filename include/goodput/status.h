/* The library's one error convention: a function that can fail returns a gp_status, takes a
 * gp_error last, and fills it only on failure. The error may be NULL. */
#ifndef GOODPUT_STATUS_H
#define GOODPUT_STATUS_H

/* The values are the program's exit statuses. */
typedef enum gp_status {
    GP_OK = 0,
    GP_FAILED = 1,  /* failed while running: memory, disk, network, a device */
    GP_INVALID = 2, /* bad usage or input */
} gp_status;

typedef struct gp_error {
    char message[1024]; /* the cause and, where there is one, the mend */
} gp_error;

#endif
