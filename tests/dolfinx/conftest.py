import os

# MPI stays inside this machine.
os.environ |= {"UCX_TLS": "self,sm", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}
os.environ.setdefault("OMP_NUM_THREADS", "1")
