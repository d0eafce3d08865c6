/** EC2 has this document only in the two minutes before it takes an instance back. */
export const noticeCheck = `def is_given_notice(fetch):
    token = fetch("/latest/api/token", {"X-aws-ec2-metadata-token-ttl-seconds": "60"}, "PUT")
    return fetch("/latest/meta-data/spot/instance-action", {"X-aws-ec2-metadata-token": token}) is not None`;
