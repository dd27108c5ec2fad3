// SPDX-License-Identifier: GPL-2.0
/*
 * A memory cgroup for a case. The root is never charged, and only the file
 * system can make another.
 */

#include <linux/cgroup.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/memcontrol.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/sched/mm.h>
#include <linux/string.h>

#include "slabtest.h"

#define NAME	"slabtest"

static void unmount(void *mount)
{
	kern_unmount(mount);
}

static int control(struct vfsmount *mount, const char *command)
{
	struct file *file = file_open_root_mnt(mount, "cgroup.subtree_control", O_WRONLY, 0);
	loff_t position = 0;
	ssize_t written;

	if (IS_ERR(file))
		return PTR_ERR(file);
	written = kernel_write(file, command, strlen(command), &position);
	__fput_sync(file);
	return min_t(ssize_t, written, 0);
}

static void disable_controller(void *mount)
{
	control(mount, "-memory");
}

static int make_or_remove(struct vfsmount *mount, bool make)
{
	struct inode *root = d_inode(mount->mnt_root);
	struct dentry *child;
	int error;

	inode_lock_nested(root, I_MUTEX_PARENT);
	child = slabtest_lookup(NAME, mount->mnt_root);
	error = PTR_ERR_OR_ZERO(child);
	if (!error) {
		/* The VFS calls differ more between kernels. mkdir returns an int or an ERR_PTR. */
		error = make ? (long)root->i_op->mkdir(SLABTEST_NO_IDMAP, root, child, 0700) :
			       root->i_op->rmdir(root, child);
		d_drop(child);
		dput(child);
	}
	inode_unlock(root);
	return error;
}

static void remove_cgroup(void *mount)
{
	make_or_remove(mount, false);
}

/* A new cgroup. Charge it between set_active_memcg(it) and set_active_memcg(NULL). */
struct mem_cgroup *slabtest_memcg(struct kunit *test)
{
	struct cgroup_subsys_state *css;
	struct vfsmount *mount;
	struct cgroup *cgroup;

	if (mem_cgroup_disabled() || mem_cgroup_kmem_disabled())
		kunit_skip(test, "kernel memory is not accounted");

	/* A built-in type needs no put_filesystem(). */
	mount = kern_mount(get_fs_type("cgroup2"));
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, mount);
	slabtest_defer(test, unmount, mount);
	if (control(mount, "+memory"))
		kunit_skip(test, "the memory controller is not free for cgroup2");
	slabtest_defer(test, disable_controller, mount);
	KUNIT_ASSERT_EQ(test, make_or_remove(mount, true), 0);
	slabtest_defer(test, remove_cgroup, mount);

	/* Until the directory goes, it holds both. */
	cgroup = cgroup_get_from_path("/" NAME);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, cgroup);
	css = cgroup_get_e_css(cgroup, &memory_cgrp_subsys);
	css_put(css);
	cgroup_put(cgroup);
	return mem_cgroup_from_css(css);
}
