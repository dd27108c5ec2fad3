/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's log, and its warnings.
 */
#ifndef HOST_LOG_H
#define HOST_LOG_H

/* A case raises this ahead of each warning that it provokes. Others fail it. */
extern int warnings_due;

bool host_warn(bool happened, const char *file, int line, const char *what);
host_attribute(format(printf, 1, 2)) void host_printk(const char *format, ...);
/* What has been printed since the last call. */
const char *host_take_log(void);

#define WARN_ON_ONCE(bad)	host_warn(bad, __FILE__, __LINE__, "warning: " #bad)
/* Without the prefix of pr_fmt(), which not every file has. */
#define pr_err			host_printk
#define pr_warn(format, ...) \
	(pr_err(format, ##__VA_ARGS__), host_warn(true, __FILE__, __LINE__, format))
#define pr_info(...)		((void)0)
#define panic(format, ...)	host_fail(__FILE__, __LINE__, format)

/* A task that BUG() ends keeps its mutexes for good. */
#define CHECK_DATA_CORRUPTION(bad, text)					\
	(CHECK(!IS_ENABLED(CONFIG_BUG_ON_DATA_CORRUPTION) || !mutexes_held),	\
	 host_warn(bad, __FILE__, __LINE__, text))
#define add_taint(...)		((void)0)

#endif
