"""Moved to jars.py."""

from weka_hnb.bridge.jars import CLASSIC, JarMissing

ClassicJarMissing = JarMissing
local_jar, find_jar = CLASSIC.local, CLASSIC.find
