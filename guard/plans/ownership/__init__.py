"""Which paths a task owns, and which tasks own a common one."""
