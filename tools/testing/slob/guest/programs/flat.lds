/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One image that runs at any address, to follow the header of a FLAT file.
 */
ENTRY(_start)
/* A FLAT file has no permissions, so keep the linker from warning of writable code. */
PHDRS { image PT_LOAD FLAGS(0); }
SECTIONS
{
	. = 64;
	.image : {
		/* nolibc's _start is a function, or in Linux 6.1 all that is in plain .text. */
		*(.text._start) *(.text)
		*(.text.* .rodata* .srodata* .data* .sdata* .got* .sbss* .bss*)
	} :image
	/* _start loads it, though with --no-relax nothing uses it. */
	__global_pointer$ = .;
	/* Newer nolibcs initialise these pointers, but set them again before main(). */
	/DISCARD/ : { *(.rela*.program_invocation_*) }
	.rela.dyn : { *(.rela*) }
	/DISCARD/ : { *(.note* .eh_frame* .dynamic .dynsym .dynstr .gnu.hash .hash) }
}
ASSERT(_start == ADDR(.image), "the FLAT header says that the image begins with _start")
ASSERT(SIZEOF(.rela.dyn) == 0, "nothing relocates initialised pointers")
