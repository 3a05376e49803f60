# 1,761 river measurements at piers: Benedict and Caldwell (2014), USGS Data Series 845.
name: pier_field
