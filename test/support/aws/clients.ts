// How every AWS client in a test is set up: a loopback endpoint, dummy credentials, and no metadata look-ups.
process.env.AWS_EC2_METADATA_DISABLED = "true";

export const region = "us-east-1";
export const account = "123456789012";
const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };

function loopback(endpoint) {
  if (new URL(endpoint).hostname !== "127.0.0.1") throw new Error(`${endpoint} is not on loopback`);
  return endpoint;
}

export const clientConfig = (endpoint) => ({ endpoint: loopback(endpoint), region, credentials });

/** The same, for a process. */
export const awsEnv = ({ ec2, kms = ec2 }) => ({
  AWS_ENDPOINT_URL: loopback(ec2),
  AWS_ENDPOINT_URL_KMS: loopback(kms),
  AWS_REGION: region,
  AWS_ACCESS_KEY_ID: credentials.accessKeyId,
  AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  AWS_EC2_METADATA_DISABLED: "true",
});
