"""Whole jobs, each behind one command and one public function."""
