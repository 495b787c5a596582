#!/bin/bash
target=$1
stamp=`date +%F`
unused=7
cd $target
for file in $(ls *.db); do
  cp $file /backups/$stamp/$file
  if [ $? -ne 0 ]; then
    echo "could not copy $file to $destination"
  fi
done
cat backup.log | grep -c error
rm -rf $target/$stamp/*
read answer
[ $answer == yes ] && echo done
