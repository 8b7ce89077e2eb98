#!/busybox sh
# The first process of a VM. It mounts the image and the payload, and hands over to the payload's init, so that the
# boot code can change without a new image.
set -e
for module in /modules/*; do /busybox insmod "$module"; done
/busybox mount -t devtmpfs dev /dev
/busybox mount -t ext4 -o ro,nosuid /dev/vda /root
/busybox mount -t ext4 -o ro,nosuid,nodev /dev/vdb /root/opt/paddock
/busybox mount --move /dev /root/dev
exec /busybox switch_root /root /bin/busybox sh /opt/paddock/init.sh
