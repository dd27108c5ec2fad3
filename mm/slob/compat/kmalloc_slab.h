/* SPDX-License-Identifier: GPL-2.0 */
/* Segregated SLOB: what different kernels tell size_classes.c about the usual kmalloc caches. */
#ifndef MM_SLOB_COMPAT_KMALLOC_SLAB_H
#define MM_SLOB_COMPAT_KMALLOC_SLAB_H

/* The DMA API takes blocks of a few cache lines to be aligned, whatever kmalloc() promises. */
#ifdef ARCH_DMA_MINALIGN
#define SLOB_CLASS_ALIGN	ARCH_DMA_MINALIGN
#else
#define SLOB_CLASS_ALIGN	ARCH_KMALLOC_MINALIGN
#endif

#ifdef SLAB_KMALLOC_SLAB_LACKS_CALLER
#define slob_kmalloc_cache(size, gfp)	kmalloc_slab(size, gfp)
#else
#define slob_kmalloc_cache(size, gfp)	kmalloc_slab(size, NULL, gfp, 0)
#endif

#endif /* MM_SLOB_COMPAT_KMALLOC_SLAB_H */
