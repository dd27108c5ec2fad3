/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GUEST_INIT_H
#define GUEST_INIT_H

#include "helpers.h"

void init_begin(void);
void report(const char *text);
_Noreturn void init_end(void);

#endif /* GUEST_INIT_H */
