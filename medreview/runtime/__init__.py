"""What any job needs to run: threads, worker processes, the error log, and this machine's folders."""
