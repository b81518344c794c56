<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-medreview">
    <comment>MedReview project</comment>
    <icon name="medreview"/>
    <glob pattern="*.medreview"/>
    <glob pattern="*.medpacket"/>
    <glob pattern="*.medreply"/>
  </mime-type>
</mime-info>
