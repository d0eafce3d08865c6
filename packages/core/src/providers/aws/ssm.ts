// Loaded only to look up an image's name. Importing the package itself dynamically would bundle all of it.
export { GetParameterCommand, ParameterNotFound, SSMClient } from '@aws-sdk/client-ssm';
