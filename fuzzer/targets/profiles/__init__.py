"""Facts about particular compilers and passes. No other package names one."""
