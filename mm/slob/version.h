/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: the project's version. scripts/slob reads it from here too. */
#ifndef MM_SLOB_VERSION_H
#define MM_SLOB_VERSION_H

#define SLOB_VERSION "1.3"

#endif /* MM_SLOB_VERSION_H */
