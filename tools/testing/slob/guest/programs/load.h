/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GUEST_LOAD_H
#define GUEST_LOAD_H

#include "helpers.h"

/* Returns once the memory figures have been read. */
void stop_at_peak(void);

void load_files(unsigned int top_folders);
void load_forks(char *program);
void load_sockets(void);
void load_churn(void);

void linger(void);

#endif /* GUEST_LOAD_H */
